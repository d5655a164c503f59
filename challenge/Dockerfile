# An entry for the MiniZinc Challenge. From the project's root:
#
#     docker build --file challenge/Dockerfile --tag pharos-entry .
#
# UNTESTED: this image has never been built. tests/executable/challenge.rs runs the same set-up and
# the Challenge's command line outside Docker.

# Its C and C++ libraries are older than the Challenge image's, so the executable runs there.
FROM rust:1-bullseye AS build
RUN apt-get update && apt-get install --yes --no-install-recommends cmake libclang-dev
COPY . /source
RUN cargo install --locked --path /source --root /installed

FROM minizinc/mznc2026:latest
USER root
COPY --from=build /installed/bin/pharos /usr/local/bin/pharos
ENV HOME=/home/pharos
# Pharos becomes the default solver, on one thread unless -p is given: the classes that pass no -p
# allow one core, however many the container can see. Their machines have no GPU, so no OpenCL.
COPY challenge/Preferences.json $HOME/.minizinc/
RUN pharos install && pharos doctor && chmod -R a+rX,a-w "$HOME"
USER nobody
