# For a Julia package. Copy to .github/workflows/kernlens.yml, and set the repository variable
# KERNLENS_TARBALL to the address of a tarball made by `tools/dev package`. No GPU is needed.
name: kernlens
on: [push, pull_request]

permissions:
  contents: read

jobs:
  kernels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false # checking runs the tests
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
          path: |
            ~/.julia
            ~/.cache/kernlens
          key: kernlens-${{ steps.julia.outputs.julia-version }}-${{ vars.KERNLENS_TARBALL }}-${{ hashFiles('**/Project.toml') }}

      - name: Install the packages, and run the tests on the CPU
        run: julia --project -e 'using Pkg; Pkg.test()'
      - name: Check the kernels
        run: kernlens check . --format github
