name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        include:
          - os: ubuntu-latest
            flags: -Plint -Dgyre.test.thorough=true
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
          cache: maven
      - run: mvn -B -ntp ${{ matrix.flags }} verify
      - name: io_uring with the precautions for kernels before 7.0
        if: runner.os == 'Linux'
        run: mvn -B -ntp -pl gyre-core -Dgyre.test.uringBefore7=true -Dtest='Uring*Test' surefire:test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-reports-${{ matrix.os }}
          path: "*/target/surefire-reports"
