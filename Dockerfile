# One image for every service. docs/compose.md says how to add toolchains.
ARG BASE=debian:trixie-20261104-slim
FROM ${BASE}

# More Debian packages for the sandbox to lend to checks, such as "build-essential golang-go".
ARG EXTRA_PACKAGES=""
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        bubblewrap ca-certificates curl git make openssh-client \
        python3 python3-pip python3-venv python-is-python3 \
        nodejs npm node-corepack \
        ${EXTRA_PACKAGES} \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/regreen --no-create-home regreen \
    && install -d -m 0700 -o regreen -g regreen /var/lib/regreen \
    && install -d /etc/regreen

# pip compiles what it installs, so a read-only root costs nothing at start.
COPY requirements/install.txt /opt/regreen/requirements.txt
RUN python3 -m venv /opt/regreen \
    && /opt/regreen/bin/pip install --no-cache-dir --no-deps --require-hashes -r /opt/regreen/requirements.txt

# Only `regreen` goes on PATH: a repository's checks must not find our libraries.
RUN --mount=type=bind,target=/source \
    /opt/regreen/bin/pip install --no-cache-dir --no-deps --no-build-isolation /source \
    && ln -s /opt/regreen/bin/regreen /usr/local/bin/regreen

ENV REGREEN_HOME=/var/lib/regreen HOME=/var/lib/regreen LANG=C.UTF-8
USER 10001:10001
WORKDIR /etc/regreen
EXPOSE 8080
ENTRYPOINT ["regreen"]
CMD ["serve", "--host", "0.0.0.0"]
