"""What every other folder uses: errors, times, words and markup."""
