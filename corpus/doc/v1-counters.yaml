---
profkit: 1
counters:
  flags: [loop-entries, ir, context-sensitive, entry-first, temporal]
  producer: {raw-version: 10, indexed-version: 14, oldest-hashes: llvm-12, newest-hashes: llvm-22}
  binary-ids:
    - "00112233445566778899aabbccddeeff00112233"
  vtable-names:
    - _ZTV6Circle
  trace-stream-size: 7
  traces:
    - weight: 3
      functions:
        - main
        - {guid: 0x1234}
  functions:
    - name: main
      hash: 0xa4d0ad3efffffff
      counts: [1, 18446744073709551613, 0, 3, 4, 5, 6, 7, 8, 9,
        10]
      bitmap: "00ff1a"
      uniformity: "fdff"
      indirect-call:
        - - {target: src/a.c;helper, count: 5}
          - {target: "café", count: 5}
          - {target: {guid: 0x0}, count: 18446744073709551615}
        - []
      memop-size:
        - - {size: 8, count: 2}
      vtable:
        - - {target: _ZTV6Circle, count: 9}
    - name: src/a.c;helper
      hash: 0x1000000000000001
      counts: [5]
      raw-version: 9
    - name: "café"
      hash: 0x0
      counts: [18446744073709551615, 0]
    - name: {bytes: "636166e9"}
      hash: 0xffffffffffffffff
      counts: [0]
heap:
  memprof-version: 4
  functions:
    - name: main
      allocations:
        - stack:
            - {function: {guid: 0x77}, offset: 1, column: 2, inlined: true}
            - {function: main, offset: 3, column: 4}
          measured:
            count: 2
            total-size: 64
            max-size: 32
            total-lifetime: 500000
            total-lifetime-density: 1
      calls:
        - stack:
            - {function: main, offset: 3, column: 4}
          callees: [{guid: 0x77}]
  data:
    accesses:
      - {symbol: table, count: 10, locations: [{file: a.c, line: 3}]}
      - {literal: 0x99, count: 4}
    cold-symbols:
      - unused
    cold-literals:
      - 0x98
