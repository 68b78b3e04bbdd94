version: 1
for: pgo
ignore: ["test_*"]
require-hot:
  - classify
rules:
  empty-input: off
thresholds:
  baseline-total-percent: 12.5
