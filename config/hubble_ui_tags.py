"""The release of Hubble UI that Cilium's chart has. Its two images share one tag."""

# From the charts' values. A tag holds from the listed release of Cilium until the next one that is listed.
_FIRST_RELEASES = {
    "v0.13.1": "1.16.0 1.17.0",
    "v0.13.2": "1.16.8 1.17.2 1.18.0",
    "v0.13.3": "1.16.15 1.17.8 1.18.2 1.19.0",
    "v0.13.5": "1.17.16 1.18.10 1.19.4 1.20.0",
    # The charts just before these were not read, and may have it too.
    "v0.13.6": "1.18.17 1.19.11 1.20.5",
}
_TAGS = {
    tuple(map(int, release.split("."))): tag
    for tag, releases in _FIRST_RELEASES.items()
    for release in releases.split()
}


def tag_for(cilium: tuple[int, ...]) -> str:
    return _TAGS[max(release for release in _TAGS if release <= cilium)]
