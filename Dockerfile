FROM node:22-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts \
  && npx nx build @whospoke/api \
  && rm -rf node_modules \
  && npm ci --ignore-scripts --omit=dev --workspace apps/api \
  && cd node_modules/onnxruntime-node/bin/napi-v* && rm -rf darwin win32

FROM node:22-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/packages packages
COPY --from=build /app/apps/api apps/api
RUN install -d -o node -g node -m 700 /data

# A container listens beyond loopback, so it starts only when given WHOSPOKE_API_KEY.
ENV NODE_ENV=production WHOSPOKE_HOST=0.0.0.0 WHOSPOKE_PORT=8080 WHOSPOKE_DB=/data/whospoke.db
# The models are downloaded once into the volume, so the rest of the image may be read-only.
ENV WHOSPOKE_CACHE=/data/cache
USER node
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.WHOSPOKE_PORT}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["node", "apps/api/dist/main.js"]
