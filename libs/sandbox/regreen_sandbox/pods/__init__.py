"""The Kubernetes sandbox: a Job for each run, and in its pod a container for each command."""
