"""get-reference."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import biom
import qiime2

from .._core.results.model import Model
from .classification import build_model

MIRROR_VARIABLE = "Q2_MICROSTATES_MIRROR"
CENTROIDS = "MicrostateCentroidsFormat"
SIGNATURES = "MicrostateSignaturesFormat"
IMPORT_COMMANDS = {
    CENTROIDS: "qiime tools import --type 'FeatureTable[RelativeFrequency]' --input-format {format} "
    "--input-path {file} --output-path centroids.qza\n"
    "  qiime microstates build-model --i-table centroids.qza --o-model model.qza",
    SIGNATURES: "qiime tools import --type MicrostateModel --input-format {format} "
    "--input-path {file} --output-path model.qza",
}


class Reference(NamedTuple):
    """A file in its authors' repository on GitHub."""

    repository: str
    commit: str
    path: str
    sha256: str
    format: str

    @property
    def file(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def home(self) -> str:
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{self.path}"

    @property
    def address(self) -> str:
        mirror = os.environ.get(MIRROR_VARIABLE)
        return f"{mirror.rstrip('/')}/{self.file}" if mirror else self.home


REFERENCES = {
    "valencia-2020": Reference(
        repository="ravel-lab/VALENCIA",
        commit="8559d454387479f7155333693d854961463c3b15",
        path="CST_centroids_012920.csv",
        sha256="9d18456724e439a1e828ff2dd34dd12e51cc08729ae025aaafabe05390093e96",
        format=CENTROIDS,
    ),
    "valencia-2024": Reference(
        repository="ravel-lab/speciateIT",
        commit="7af310f455761ff4c990b5c343ab96264b5036dd",
        path="VALENCIA2_CST_centroids_19Aug2024.csv",
        sha256="e6045ccd7350eb45a5621eb35feff2e61ffcc00fcc3fb9299ec15b07cdac4c64",
        format=CENTROIDS,
    ),
    "enterosignatures": Reference(
        repository="apduncan/cvanmf",
        commit="1d65a0bded50fe621ded83b5cfbd9c14c4206822",
        path="src/cvanmf/data/ES5_W.tsv",
        sha256="6c58c7525be3eb6f8169e9de21ab44e8b1efc1e937c8ceb187ad8767c65c1897",
        format=SIGNATURES,
    ),
}


def get_reference(name: str) -> Model:
    from .._core.runtime.download import DownloadError, download

    reference = REFERENCES[name]
    try:
        content = download(reference.address, reference.sha256)
    except DownloadError as error:
        commands = IMPORT_COMMANDS[reference.format].format(format=reference.format, file=reference.file)
        raise ConnectionError(
            f"{name} could not be fetched from {reference.address}: {error}.\n\n"
            f"Download {reference.home} on a machine with a network, copy it here, and run\n\n  {commands}\n\n"
            f"Behind a proxy, set https_proxy. For a mirror, set {MIRROR_VARIABLE}."
        ) from error

    with TemporaryDirectory() as folder:
        path = Path(folder) / reference.file
        path.write_bytes(content)
        if reference.format == SIGNATURES:
            return qiime2.Artifact.import_data("MicrostateModel", str(path), SIGNATURES).view(Model)
        centroids = qiime2.Artifact.import_data("FeatureTable[RelativeFrequency]", str(path), CENTROIDS)
        return build_model(centroids.view(biom.Table))
