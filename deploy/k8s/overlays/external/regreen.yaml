# Every service reads this file, so it holds no secret. See docs/settings.md.
repositories: []  # Such as [acme/*].
policy:
  mode: observe
