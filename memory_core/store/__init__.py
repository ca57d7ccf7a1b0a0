"""Where an archive lives: records in a database, images by hash, and indexes that can be rebuilt from both."""
