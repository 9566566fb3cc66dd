"""All that knows one language. Nothing else imports a parser."""
