"""The build of Envoy that each Cilium release is made for. Its tag does not follow from Cilium's version.

An agent compares the commit at the end of the tag with its own every two minutes. On a mismatch it logs an error and
reports that module as degraded, and goes on configuring that Envoy, which may reject what it does not know.
"""

Release = tuple[int, ...]

# From each release's chart (`envoy.image.tag`) or source. Those of 1.20.1 and 1.20.2 are from lists of their images.
_RELEASES = {
    "v1.29.7-39a2a56bbd5b3a591f69dbca51d3e30ef97e0e51": "1.16.0 1.16.1",
    "v1.29.9-1726784081-a90146d13b4cd7d168d573396ccf2b3db5a3b047": "1.16.2",
    "v1.29.9-1728346947-0d05e48bfbb8c4737ec40d5781d970a550ed2bbd": "1.16.3",
    "v1.30.7-1731393961-97edc2815e2c6a174d3d12e71731d54f5d32ea16": "1.16.4",
    "v1.30.8-1733837904-eaae5aca0fb988583e5617170a65ac5aa51c0aa8": "1.16.5",
    "v1.30.9-1737073743-40a016d11c0d863b772961ed0168eea6fe6b10a5": "1.16.6",
    "v1.31.5-1737535524-fe8efeb16a7d233bffd05af9ea53599340d3f18e": "1.17.0",
    "v1.31.5-1739264036-958bef243c6c66fcfd73ca319f2eb49fff1eb2ae": "1.16.7 1.17.1",
    "v1.31.5-1741765102-efed3defcc70ab5b263a0fc44c93d316b846a211": "1.16.8 1.17.2",
    "v1.32.5-1744305768-f9ddca7dcd91f7ca25a505560e655c47d3dec2cf": "1.16.9 1.17.3",
    "v1.32.6-1746661844-0f602c28cb2aa57b29078195049fb257d5b5246c": "1.16.10 1.17.4",
    "v1.32.6-1749271279-0864395884b263913eac200ee2048fd985f8e626": "1.16.11 1.17.5",
    "v1.33.4-1752151664-7c2edb0b44cf95f326d628b837fcdd845102ba68": "1.16.12 1.17.6",
    "v1.33.6-1754542786-4d9638583910acb3e34d77e436cbd745d910a437": "1.16.13 1.17.7",
    "v1.33.9-1757932127-3c04e8f2f1027d106b96f8ef4a0215e81dbaaece": "1.16.15 1.17.8",
    "v1.34.4-1753677767-266d5a01d1d55bd1d60148f991b98dac0390d363": "1.18.0",
    "v1.34.4-1754895458-68cffdfa568b6b226d70a7ef81fc65dda3b890bf": "1.18.1",
    "v1.34.7-1757592137-1a52bb680a956879722f48c591a2ca90f7791324": "1.18.2",
    "v1.34.10-1760767433-887ebe7d6ccc2a9dc8c73f6ae4927283283b507e": "1.16.16 1.17.9 1.17.10",
    "v1.34.10-1761014632-c360e8557eb41011dfb5210f8fb53fed6c0b3222": "1.18.3",
    "v1.34.10-1762597008-ff7ae7d623be00078865cff1b0672cc5d9bfc6d5": "1.16.17 1.18.4",
    "v1.34.12-1765374555-6a93b0bbba8d6dc75b651cbafeedb062b2997716": "1.16.18 1.17.11 1.18.5",
    "v1.34.12-1767177245-7935d4d711cb6f8020385a50c996b90896e16a71": "1.16.19 1.17.12",
    "v1.35.9-1767794330-db497dd19e346b39d81d7b5c0dedf6c812bcc5c9": "1.18.6",
    "v1.35.9-1768828720-c6e4827ebca9c47af2a3a6540c563c30947bae29": "1.19.0",
    "v1.35.9-1770554954-8ce3bb4eca04188f4a0a1bfbd0a06a40f90883de": "1.17.13 1.18.7",
    "v1.35.9-1770979049-232ed4a26881e4ab4f766f251f258ed424fff663": "1.19.1",
    "v1.35.9-1773656288-7b052e66eb2cfc5ac130ce0a5be66202a10d83be": "1.17.14 1.18.8 1.19.2",
    "v1.36.6-1776000132-2437d2edeaf4d9b56ef279bd0d71127440c067aa": "1.17.15 1.18.9 1.19.3",
    "v1.36.6-1778235340-b87d1e32f522b33bd51701c6476d199326f01496": "1.17.16 1.18.10 1.19.4",
    "v1.36.8-1781157951-a7f42a3390781539911b5b9107881b35ecc4e752": "1.17.17 1.18.11 1.19.5",
    "v1.36.9-1782267392-edeb3f2af56c37c407efa1f63f0b32f595399bbc": "1.17.18 1.18.12 1.19.6",
    "v1.37.5-1782911245-7cffc778c923f68a77954a53b1a98d6b5353f004": "1.20.0",
    "v1.37.5-1786810558-766ccfb37260a43e9d228837aa84ce3faf9f64e7": "1.20.1",
    "v1.37.6-1789133542-cbec91f666af0bf742da986d43832932dbb26b82": "1.20.2",
    "v1.38.9-1794525428-787f14010d2a4ee23e811891f59b40baf56d04cd": "1.18.17 1.19.11",
    "v1.39.6-1794557904-dee711ff0e84b106edd0abcdd71961af1b870359": "1.20.5",
}
TAGS: dict[Release, str] = {
    tuple(map(int, release.split("."))): tag for tag, releases in _RELEASES.items() for release in releases.split()
}


def nearest_known(cilium: Release) -> Release:
    """The release itself, or else the next known patch of its minor, or else the last one."""
    patches = sorted(release for release in TAGS if release[:2] == cilium[:2])
    return next((release for release in patches if release >= cilium), patches[-1])


def tag_for(cilium: Release) -> str:
    return TAGS[nearest_known(cilium)]
