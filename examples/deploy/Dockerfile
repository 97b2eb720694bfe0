FROM python:3.11-slim
COPY setup.cfg pyproject.toml README.md /source/
COPY framework /source/framework
COPY extensions /source/extensions
COPY config /source/config
RUN pip install --no-cache-dir "/source[cluster,postgresql]" \
 && useradd --system reynard \
 && install -d -m 700 -o reynard /data
COPY config/production.yaml /etc/reynard/server.yaml
USER reynard
ENV ADMIN_HOST=0.0.0.0
VOLUME /data
EXPOSE 8080
CMD ["reynard", "serve", "/etc/reynard/server.yaml", "--host", "0.0.0.0", "--data", "/data"]
