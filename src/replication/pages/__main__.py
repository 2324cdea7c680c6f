"""`make pages`."""

import sys

from replication.pages.rendering import refresh_pages

if __name__ == "__main__":
    try:
        refresh_pages()
    except ValueError as error:
        sys.exit(f"Error: {error}")
