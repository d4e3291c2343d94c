@tool
extends RefCounted
## Finds the [StatBlock] that a node belongs to.

## A body or an area in this group counts as a part of the character above it.
const HURTBOX_GROUP: StringName = &"stat_hurtbox"


## Gives the block of the nearest of [param node] and its ancestors that has one, or null.
static func above(node: Node) -> StatBlock:
	while node != null:
		var block: StatBlock = StatBlock.of(node)
		if block != null:
			return block
		node = node.get_parent()
	return null


## Gives the block of a body or an area that something has touched, or null.
static func touched(collider: Node) -> StatBlock:
	return above(collider) if collider.is_in_group(HURTBOX_GROUP) else StatBlock.of(collider)
