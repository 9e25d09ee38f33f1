"""The configuration of the nginx that serves the UI's pages, and passes its API calls on to the backend."""

from eyewall.config import ClusterConfig

HEALTH_PATH = "/healthz"
_PAGES = "/app"
_EVERY_ADDRESS = {4: "0.0.0.0", 6: "[::]"}
_SERVER = """\
server {{
{listeners}
    # A redirect must not name this port, which no client sees.
    absolute_redirect off;
    server_tokens off;

    location = {health} {{
        access_log off;
        return 204;
    }}

    location {base}api/ {{
        proxy_pass http://127.0.0.1:{backend}/api/;
        proxy_http_version 1.1;
        proxy_set_header Host $host;
        proxy_set_header X-Real-IP $remote_addr;
    }}

    location {base} {{
        alias {pages}/;
        # Any other path is a view that the page draws itself.
        try_files $uri {base}index.html;
        # The page finds its scripts and the API from this tag.
        sub_filter '<base href="/"' '<base href="{base}"';
    }}
{way_in}}}
"""
_WAY_IN = """
    location / {{
        return 302 {base};
    }}
"""


def server_block(config: ClusterConfig) -> str:
    """The only text of the user's in it is the base path, whose type admits nothing that nginx would interpret."""
    names, base = config.names.hubble_ui, config.cilium.hubble.ui.base_url
    listeners = (f"    listen {_EVERY_ADDRESS[family]}:{names.port};" for family in sorted(config.families))
    return _SERVER.format(
        listeners="\n".join(listeners),
        health=HEALTH_PATH,
        base=base,
        backend=names.backend_port,
        pages=_PAGES,
        way_in="" if base == "/" else _WAY_IN.format(base=base),
    )
