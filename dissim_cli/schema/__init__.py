"""From YAML to a frozen `Schema`, built from the options that the layers below declare."""
