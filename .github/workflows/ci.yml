name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian, as Ubuntu has Chromium only as a snap. --init reaps the workers that tests kill.
    container:
      image: python:3.11-bookworm
      options: --init
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
