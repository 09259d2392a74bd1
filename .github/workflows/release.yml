name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    # Each binary is built and tested on its own kind of machine.
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025, suffix: .exe }
          - { target: aarch64-pc-windows-msvc, os: windows-11-arm, suffix: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      LEX_BIN: ${{ github.workspace }}/dist/${{ matrix.target }}/local-executor${{ matrix.suffix }}
      LEX_TEST_NO_SKIP: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that deno.json names this tag
        run: diff <(jq -r '"v" + .version' deno.json | tr -d '\r') <(echo "$GITHUB_REF_NAME")
      - uses: ./.github/actions/tools
      - run: deno task compile "$TARGET"
      - name: Make verified changes with the binary
        run: deno task test test/e2e/first_day_test.ts
      - name: Run the other end-to-end tests on it
        if: runner.os == 'Linux'
        run: deno task test test/e2e
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/${{ matrix.target }}
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      id-token: write
      attestations: write
    outputs:
      has-token: ${{ steps.token.outputs.present }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - uses: actions/download-artifact@v5
        with:
          path: dist
      - run: deno task package
      # GitHub attests a private repository's files only on some plans.
      - if: ${{ !github.event.repository.private }}
        uses: actions/attest-build-provenance@v3
        with:
          subject-path: dist/release/*
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --generate-notes --prerelease="$PRERELEASE"
      # A job's condition cannot read a secret.
      - id: token
        env:
          PRESENT: ${{ secrets.PACKAGES_TOKEN != '' }}
        run: echo "present=$PRESENT" >>"$GITHUB_OUTPUT"

  package-managers:
    needs: publish
    if: ${{ needs.publish.outputs.has-token == 'true' && !contains(github.ref_name, '-') }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { repository: homebrew-tap, folder: Formula, file: local-executor.rb }
          - { repository: scoop-bucket, folder: bucket, file: local-executor.json }
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ github.repository_owner }}/${{ matrix.repository }}
          token: ${{ secrets.PACKAGES_TOKEN }}
      - name: Commit the release's manifest
        env:
          GH_TOKEN: ${{ github.token }}
          FILE: ${{ matrix.file }}
          FOLDER: ${{ matrix.folder }}
        run: |
          gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern "$FILE" --dir "$FOLDER" --clobber
          git add "$FOLDER/$FILE"
          git diff --cached --quiet && exit
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m "Update local-executor to $GITHUB_REF_NAME"
          git push
