"""Images as values, and folders of images as tables."""
