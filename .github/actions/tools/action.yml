name: Tools
description: Installs Deno, the libraries, and micromamba, through which the tests get their programs

runs:
  using: composite
  steps:
    - uses: denoland/setup-deno@v2
      with:
        deno-version: 2.9.x
    - run: deno install --frozen
      shell: bash
    - if: runner.os != 'Windows'
      uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    # Ubuntu 24.04 keeps from bubblewrap the user namespaces that it needs.
    - if: runner.os == 'Linux'
      shell: bash
      run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
