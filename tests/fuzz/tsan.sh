#!/bin/sh
# Builds the program under ThreadSanitizer, and gives it work that is large enough to start threads.
set -eu
cd "$(dirname "$0")/../.."
export PROFKIT_BUILD=build-tsan
cmake -S . -B $PROFKIT_BUILD --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF \
    -DPROFKIT_SANITIZE=thread -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O1 -g1"
cmake --build $PROFKIT_BUILD --target profkit_cli --parallel "$(nproc)"
"$(command -v pytest-3 || command -v pytest)" tests/faults/threads.py
