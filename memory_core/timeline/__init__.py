"""Visual and episodic memory: events group into episodes, and images have vectors."""
