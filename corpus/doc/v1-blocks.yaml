---
profkit: 1
blocks:
  scale-guessed: true
  functions:
    - name: walk
      ids: machine
      scale: relative
      entry-count: 12
      weight: 3
      blocks:
        - {id: 0, frequency: 1, address: 0x401000, size: 16, flags: [falls-through], hash: 0xabc, calls: [5, 12]}
        - {id: 7, frequency: 0.30000000000000004, address: 0x409000, size: 0, flags: [returns, tail-calls, eh-pad, indirect-branch, starts-part], post-link-count: 4}
        - {id: 2, frequency: 1e+300, address: 0x409000, size: 1}
      edges:
        - {from: 0, to: 7, probability: 2147483648}
    - name: walk
      ids: gcov
      scale: absolute
      file: src/walk.c
      line: 10
      hash: 0x55
      blocks:
        - {id: 0, count: 18446744073709551614}
        - {id: 1, count: null}
      edges:
        - {from: null, to: 0, count: 5, flags: [solved, falls-through]}
        - {from: 1, to: null, count: 0, deficit: 2, flags: [fake]}
      lines:
        - {block: 1, line: 11}
        - {block: 1, line: 3, file: walk.h}
