# Runs the test suites.

run_tests() {
  cmake_build sanitize
  ctest --test-dir build/sanitize --output-on-failure --parallel "$(getconf _NPROCESSORS_ONLN)"
}
