"""The URLs of the store, of Redis and of a node. Nothing here connects to one."""

from reynard.cluster.directory.redis import RedisDirectory
from reynard.config.cluster import ClusterOptions
from reynard.store.errors import StoreError
from reynard.store.postgresql import PostgresqlStore
from reynard.store.urls import embeddedFile

from ..target import target, textOf

_PASSWORD = "0pen5esame"


@target(
    "postgresql://ann:PASSWORD@db.example.com:5432/games?sslmode=require",
    "postgres://ann:a%40PASSWORD@[::1]/games?connect_timeout=3",
    "postgresql:///games?host=/run/postgresql&port=5432",
    "sqlite:///data/store.sqlite",
)
def storeUrl(data):
    """It is taken or refused, and what stands as the password is in neither the error nor the store's name."""
    text = textOf(data)
    user, mark, _ = text.partition("PASSWORD@")
    isPassword = mark and text.count("PASSWORD") == 1 and ":" in user.partition("://")[2]
    url = text.replace("PASSWORD", _PASSWORD) if isPassword else text
    try:
        shown = "" if embeddedFile(url) else PostgresqlStore.makeBackend(url, 1).name
    except StoreError as error:
        shown = str(error)
    assert _PASSWORD in text or _PASSWORD not in shown


@target(
    "redis://ann:secret@127.0.0.1:6379/2?socket_keepalive=true&health_check_interval=5",
    "rediss://cache.example.com?ssl_cert_reqs=none",
    "unix:///run/redis.sock?db=1",
    "wss://[2001:db8::1]:{port}/ws",
    "tcp://203.0.113.7:9340",
)
def clusterUrls(data):
    """Each is refused under its own key, or taken. redis-py then takes it too, or the start ends with a message."""
    for key in ("redis", "publicUrl", "publicTcpUrl"):
        try:
            options = ClusterOptions(**{key: textOf(data)})
            if key == "redis":
                RedisDirectory(options, "node")
        except StoreError as error:
            assert str(error).startswith("cluster.redis")
        except ValueError as error:
            assert error.args[1] == (key,)
