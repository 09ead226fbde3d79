"""`regreen init`: from a checkout or an address to settings, secrets and a webhook."""
