"""What every other part uses: errors, limits, words, a file's text, and findings."""
