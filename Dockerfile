# One image for every process. It holds what `npm pack` ships: bundles and the cabinet, with no node_modules.
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp && mkdir /install && tar -xzf /tmp/nythronix-*.tgz -C /install --strip-components=1

FROM node:24-bookworm-slim
COPY --from=build /install /opt/nythronix
# A new volume takes the owner of the folder that it is mounted on.
RUN ln -s /opt/nythronix/bin/nythronix.mjs /usr/local/bin/nythronix \
  && ln -s /opt/nythronix/bin/nyx.mjs /usr/local/bin/nyx \
  && install -d -o node -g node /data /secrets/mesh /secrets/stores /secrets/supervisor
WORKDIR /opt/nythronix
ENV NODE_ENV=production NODE_OPTIONS=--max-semi-space-size=4 NYX_DATA_DIR=/data
# The user `node`, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
CMD ["nythronix", "--help"]
