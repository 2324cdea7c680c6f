# conda env create -f environment.yml && conda activate markovfilter && snakemake --cores 4
name: markovfilter
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - immutables  # Snakemake needs it, and pip would have to compile it
  - pip
  - pip:  # the versions are in requirements.txt; conda-forge has no Snakemake
      - -r requirements.txt
      - -e .
