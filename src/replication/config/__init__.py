"""From config files to the settings of a run."""
