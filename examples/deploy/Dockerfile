# From the root of a checkout:
#   docker build --file examples/deploy/Dockerfile --tag kabang:0.1.0 .
# Add `--target ansible --tag kabang:0.1.0-ansible` for the variant that can run playbooks.
# On a closed network, add your own copy of the base image and your npm settings, which no layer keeps:
#   --build-arg BASE_IMAGE=YOUR_MIRROR/node:24-slim --secret id=npmrc,src="$HOME/.npmrc"
ARG BASE_IMAGE=node:24-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /opt/kabang
COPY package.json package-lock.json .npmrc ./
RUN --mount=type=secret,id=npmrc,target=/root/.npmrc npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --omit=peer --offline --ignore-scripts --no-audit --no-fund

FROM ${BASE_IMAGE} AS server
COPY --from=build /opt/kabang/package.json /opt/kabang/package.json
COPY --from=build /opt/kabang/node_modules /opt/kabang/node_modules
COPY --from=build /opt/kabang/dist /opt/kabang/dist
RUN ln -s /opt/kabang/dist/cli/kabang.js /usr/local/bin/kabang && install -d -o 10001 -g 10001 -m 0700 /var/lib/kabang

# A number, so that Kubernetes can tell that it is not root. The program's files stay root's.
USER 10001:10001
WORKDIR /var/lib/kabang
ENV KABANG_LISTEN=0.0.0.0:8080 KABANG_DATA_DIR=/var/lib/kabang
EXPOSE 8080
ENTRYPOINT ["kabang"]
CMD ["serve", "--config", "/etc/kabang/kabang.yaml"]

FROM server AS ansible
USER 0
# ssh refuses to run as a user who has no entry in /etc/passwd.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ansible-core openssh-client \
  && rm -r /var/lib/apt/lists/* \
  && useradd --uid 10001 --home-dir /var/lib/kabang --no-create-home kabang
USER 10001:10001

# The last stage is the default.
FROM server
