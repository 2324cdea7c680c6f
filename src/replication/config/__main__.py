"""Check the YAML of the files given. Snakemake reads them first, and would not name the line."""

import sys
from pathlib import Path

from replication.config.files import read_yaml

if __name__ == "__main__":
    try:
        for file in filter(Path.is_file, map(Path, sys.argv[1:])):
            read_yaml(file)
    except ValueError as error:
        sys.exit(f"Error in the configuration: {error}")
