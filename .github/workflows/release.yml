# Pushing a tag such as v1.0.0 makes a draft release, for a maintainer to publish.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # A release takes nothing from another job.
      - run: make test
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2.11"
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
