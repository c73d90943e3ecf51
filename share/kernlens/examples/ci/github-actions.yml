# Copy to .github/workflows/kernlens.yml, and set the repository variable KERNLENS_TARBALL to the
# address of a tarball made by `tools/dev package`. No GPU is needed.
name: kernlens
on: [push, pull_request]

permissions:
  contents: read
  security-events: write # for the SARIF upload

jobs:
  kernels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false # checking runs the scripts
      - uses: julia-actions/setup-julia@v2
        id: julia
        with:
          version: "1.12"

      - name: Install kernlens
        env:
          TARBALL: ${{ vars.KERNLENS_TARBALL }}
        run: |
          mkdir "$RUNNER_TEMP/kernlens"
          curl --fail --silent --show-error --location "$TARBALL" |
            tar -xz --strip-components=1 -C "$RUNNER_TEMP/kernlens"
          echo "$RUNNER_TEMP/kernlens/bin" >> "$GITHUB_PATH"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kernlens
          key: kernlens-${{ steps.julia.outputs.julia-version }}-${{ vars.KERNLENS_TARBALL }}

      # For annotations without code scanning, use --format github and drop the last step.
      - name: Check the kernels
        run: kernlens check . --format sarif > kernlens.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('kernlens.sarif') != '' }}
        with:
          sarif_file: kernlens.sarif
