name: Tools
description: Installs Deno, the libraries, and the programs that the tests run

runs:
  using: composite
  steps:
    - uses: denoland/setup-deno@v2
      with:
        deno-version: 2.9.x
    - run: deno install --frozen
      shell: bash
    - if: runner.os == 'Linux'
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -y -qq bubblewrap flex tmux zsh fish
        # Ubuntu 24.04 keeps from bubblewrap the user namespaces that it needs.
        sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
    - if: runner.os == 'macOS'
      shell: bash
      run: brew install tmux
