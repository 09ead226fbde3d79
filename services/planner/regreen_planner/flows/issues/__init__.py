"""The issues flow."""
