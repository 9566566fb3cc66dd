"""The one-time audit: one document for a reviewer."""
