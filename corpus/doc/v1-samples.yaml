---
profkit: 1
samples:
  flags: [contexts, probes, preinlined, flow-sensitive, partial, uniq]
  gcc-afdo-version: 3
  functions:
    - name: main
      head: 1
      total: 170
      checksum: 0x1000ab
      attributes: [also-in-base, 64]
      lines:
        - {offset: 1, count: 100}
        - {offset: 2, discriminator: 70000, count: 40, calls: [{name: area, count: 30}, {name: walk, count: 10}], vtables: [{name: _ZTV6Circle, count: 30}]}
        - {offset: 3, vtables: [{name: _ZTV6Square, count: 1}]}
      inlinees:
        - name: step
          offset: 4
          total: 20
          checksum: 0x2
          attributes: [was-inlined]
          inlinees:
            - name: leaf
              offset: 1
              discriminator: 2
              total: 20
              lines:
                - {offset: 0, count: 20}
        - name: step
          offset: 5
          total: 10
    - name: leaf
      callers:
        - {name: main, offset: 2, discriminator: 70000}
        - {name: walk, offset: 7}
      head: 10
      total: 18446744073709551615
      checksum: 0x3
      attributes: [should-be-inlined]
  symbols:
    - main
    - never_sampled
