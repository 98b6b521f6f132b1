#!/usr/bin/env bash
# Builds a real QIIME 2 in a virtual environment, from PyPI and Debian's packages,
# for development and CI. Users install the plugin into their conda distribution.
#
#   ci/build-env.sh current|oldest DIRECTORY      (PYTHON=/path/to/python chooses the interpreter)
set -euo pipefail
unset PYTHONDONTWRITEBYTECODE # without cached bytecode, every command takes several times as long

stack=$1
venv=$(realpath -m "$2")
ci=$(cd "$(dirname "$0")" && pwd)
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
plugins=(q2cli q2-types q2templates q2-feature-table q2-taxa q2-metadata q2-emperor)
# Debian replaces the plugins' bundled scripts and styles by links into these packages.
web_assets=(libjs-bootstrap libjs-jquery libjs-jquery-datatables node-normalize.css fonts-glyphicons-halflings)

case $stack in
    current) versions=(3.14) ;; # scikit-bio, biom-format and h5py have no wheels for 3.15
    oldest) versions=(3.11 3.10) ;; # scikit-learn-extra has no later wheels
    *) echo "Unknown stack '$stack': choose current or oldest." >&2; exit 2 ;;
esac

missing() {
    echo "Cannot build QIIME 2 here: $1" >&2
    echo "Or activate your own QIIME 2 environment (https://library.qiime2.org/quickstart), and make will use that." >&2
    exit 1
}

find_python() {
    local candidate
    for candidate in ${PYTHON:-python3 ${versions[@]/#/python}}; do
        "$candidate" -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] not in sys.argv)' \
            "${versions[@]}" 2>/dev/null && echo "$candidate" && return
    done
    return 1
}

find_mirror() {
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
        awk -v release="$(. /etc/os-release && echo "${VERSION_CODENAME:-}")" \
            '$2 == release && $3 == "main" && !seen++ { print $1 }'
}

# Downloads through an apt state of its own, so that nothing changes system-wide and root is not needed.
download() {
    local suite=$1 state=$scratch/apt-$1
    shift
    mkdir -p "$state"/{lists/partial,cache,none}
    echo "deb [signed-by=$keyring] $mirror $suite main" >"$state/sources.list"
    local apt=(apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/none"
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" -o Dir::State::status=/dev/null
        -o Acquire::Languages=none -o Acquire::Retries=3 -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" --error-on=any update
    (cd "$scratch" && "${apt[@]}" download "$@")
}

{ command -v apt-get && command -v dpkg; } >/dev/null ||
    missing "parts of it come from Debian's packages, and this system has no apt-get."
[ -r $keyring ] || missing "Debian's signing keys are absent. Install the package debian-archive-keyring."
mirror=$(find_mirror)
[ -n "$mirror" ] || missing "apt's sources name no Debian mirror."
python=$(find_python) ||
    missing "the $stack stack needs Python ${versions[0]}. Install it, or name it with PYTHON=/path/to/python."
"$python" -m pip --python "$(command -v "$python")" --version >/dev/null 2>&1 ||
    missing "$python has no pip, or one older than 22.3. Install the package python3-pip."
[ ! -e "$venv" ] || [ -e "$venv/pyvenv.cfg" ] ||
    { echo "$venv exists and is not a virtual environment. Move it away first." >&2; exit 1; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

echo "Building the $stack QIIME 2 stack in $2. This takes a few minutes, once."
"$python" -m venv --clear --without-pip "$venv" # Debian's Python comes without ensurepip
"$python" -m pip --python "$venv/bin/python" install -q pip -r "$ci/stacks/$stack.txt"
site=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')

[ "$stack" = current ] || plugins+=(qiime)
download sid "${plugins[@]}"
download bookworm "${web_assets[@]}"
for deb in "$scratch"/*.deb; do dpkg -x "$deb" "$scratch/root"; done
cp -rL "$scratch"/root/usr/lib/python3/dist-packages/* "$site"

if [ "$stack" = current ]; then
    # Debian's plugins date from 2024.5. These three changes fit them to the renamed framework.
    cp "$ci/stacks/qiime2_alias.py" "$site/qiime2.py"
    sed -i "s/'visual summary'/'visual_summary'/" "$site/q2_feature_table/_examples.py"
    sed -i 's/get_config_from_file/load_config_from_file/' "$site/q2cli/commands.py"
else
    # Debian's q2-types leaves out this import of the released one. It makes an x86 CPU take subnormal numbers for zero.
    echo 'import pyhmmer' >>"$site/q2_types/__init__.py"
fi

cat >"$venv/bin/qiime" <<LAUNCHER
#!$venv/bin/python
import os
import sys

# q2cli caches its list of plugins under CONDA_PREFIX, or else in one place for all environments.
os.environ["CONDA_PREFIX"] = sys.prefix

from q2cli.__main__ import qiime

if __name__ == "__main__":
    sys.exit(qiime())
LAUNCHER
chmod +x "$venv/bin/qiime"
install -D -m 644 "$ci/parallel.toml" "$venv/etc/qiime2_config.toml" # or QIIME 2 writes its own default there

# Proves that every plugin loads, and caches the bytecode of what Debian supplied.
"$venv/bin/python" -W ignore -c 'import q2cli.builtin.tools, q2cli.commands, qiime2.sdk; qiime2.sdk.PluginManager()'
