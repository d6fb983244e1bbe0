"""What the models share: files, downloads, parallel jobs, the trial table and its statistics."""
