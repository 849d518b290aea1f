"""The pages for uploading and downloading files."""
