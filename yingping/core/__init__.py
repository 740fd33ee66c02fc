"""What every other package uses: arrays, keys, settings, threads, errors and progress."""
