"""Found a consortium on Fabric, and change it by majority. Each institution acts from its own home folder."""
