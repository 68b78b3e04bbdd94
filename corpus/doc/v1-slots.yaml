---
profkit: 1
blocks:
  runs:
    - "./a.out --size 3"
  slots:
    functions: [1, 3]
    blocks: [1, 3, 0]
    edges: [2]
    optimal-edges: [1, null]
  functions: []
