# A starting point for a public server. docs/reference/configuration.md explains every key, and docs/reference/limits.md every limit.
# Check it with `reynard check production.yaml` before you deploy.

listen:
  # Loopback, behind a proxy that ends TLS and passes WebSocket upgrades on. 0.0.0.0:8080 would serve everyone directly.
  http: 127.0.0.1:8080
  # The console and the metrics, apart from the games' pages and the proxy. From another machine:
  # ssh -L 9080:127.0.0.1:9080 HOST
  admin: ${ADMIN_HOST:-127.0.0.1}:9080

# The proxy's address. Without this, bans and limits by address would take everybody for one client.
proxies:
  trusted: [127.0.0.1]

# To serve TLS without a proxy. SIGHUP reads the files again.
# tls:
#   certificate: /etc/reynard/fullchain.pem
#   key: /etc/reynard/privkey.pem

# Only the server's own pages may connect from a browser. Add other sites as https://example.com
origins: []

# Prometheus on this machine can read /metrics on the admin listener. Through the proxy, it needs a token:
# metrics:
#   token: ${METRICS_TOKEN}

log:
  format: text

# Durable rooms and api.store live in SQLite, in the folder that --data names. Run `reynard backup`, or use PostgreSQL:
# store: postgresql://reynard:${STORE_PASSWORD}@127.0.0.1:5432/reynard

# To use more than one core or machine, see docs/operations/cluster.md. Limits and maxUsers then hold for each node.
# cluster:
#   redis: redis://127.0.0.1:6379
#   publicUrl: wss://node1.example.com/ws

limits:
  # Fit these to what your game's clients really send.
  maxMessageBytes: 16384
  maxMessagesPerSecond: 300

zones:
  pixel:
    title: Pixel board
    maxUsers: 5000
    # Longer than a restart takes, so that players whose connection drops find their seats again.
    resumeGrace: 30
    extensions:
      pixel:
        # An installed extension by name. For your own game, name a file beside this one: game.py:Lobby
        use: pixelBoard
        settings:
          width: 48
          height: 32
          roomSize: 8
