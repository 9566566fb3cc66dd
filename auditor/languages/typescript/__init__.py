"""TypeScript and JavaScript, which are one language to us."""
