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
    # Windows has no micromamba here, and the tests need Python.
    - if: runner.os == 'Windows'
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
    # The tests install bubblewrap, as Ubuntu 24.04's is too old for overlays. That system also denies it user namespaces.
    - if: runner.os == 'Linux'
      shell: bash
      run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
