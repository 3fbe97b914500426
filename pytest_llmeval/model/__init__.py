"""The typed records that pass between the layers. Nothing here reads or writes anything."""
