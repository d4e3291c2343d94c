@tool
extends RefCounted
## The workings of [StatArea2D] and [StatArea3D].
##
## Blocks and colliders are kept by instance id, since any of them may be freed while inside. Godot
## reports a collider as gone when either node leaves the tree or monitoring stops.

const Find := preload("find.gd")

# By block: the area nodes with a surface that the block is inside, oldest first.
static var _surfaces: Dictionary[int, PackedInt64Array] = {}

var _node: Node
# By collider: its block. One block may have several colliders inside.
var _colliders: Dictionary[int, int] = {}
# By block: its hold of the area, or 0.
var _holds: Dictionary[int, int] = {}


func _init(node: Node) -> void:
	_node = node
	if Engine.is_editor_hint():
		return
	for entered: Signal in [node.body_entered, node.area_entered]:
		entered.connect(_on_entered)
	for exited: Signal in [node.body_exited, node.area_exited]:
		exited.connect(_on_exited)
	StatWorld.spawned.connect(_on_spawned)
	StatWorld.loaded.connect(_on_loaded)


## Gives the blocks that are inside.
func blocks() -> Array[StatBlock]:
	var inside: Array[StatBlock] = []
	for id: int in _holds:
		if is_instance_id_valid(id):
			inside.append(instance_from_id(id))
	return inside


## Releases every hold and takes it again, with the names that the node has now.
func renew() -> void:
	_node.update_configuration_warnings()
	for id: int in _holds.keys():
		_hold(id)


func _on_entered(collider: Node) -> void:
	var block: StatBlock = Find.touched(collider)
	if block == null:
		return
	var id: int = block.get_instance_id()
	_colliders[collider.get_instance_id()] = id
	if id not in _holds:
		_holds[id] = 0
		_hold(id)


func _on_exited(collider: Node) -> void:
	var id: int = _colliders.get(collider.get_instance_id(), 0)
	_colliders.erase(collider.get_instance_id())
	if id not in _holds or _colliders.find_key(id) != null:
		return
	var hold: int = _holds[id]
	_holds.erase(id)
	_set_standing(id, false)
	if hold != 0:
		StatWorld.release(hold)


# A command runs the game's signal handlers, which may free the block or this node, or move one out
# of the other. So each step checks again that the block is inside.
func _hold(id: int) -> void:
	var old_hold: int = _holds.get(id, 0)
	if old_hold != 0:
		_holds[id] = 0
		StatWorld.release(old_hold)
	if _is_inside(id):
		_set_standing(id, not _node.surface.is_empty())
	if not _is_inside(id) or _node.area.is_empty():
		return
	var block: StatBlock = instance_from_id(id)
	var has_source: bool = is_instance_valid(_node.source) and _node.source.is_spawned()
	var hold: int = block.enter(_node.area, {source = _node.source} if has_source else {})
	if _holds.get(id) == 0:
		_holds[id] = hold
	elif hold != 0:
		StatWorld.release(hold)


func _is_inside(id: int) -> bool:
	return id in _holds and is_instance_id_valid(id) and is_instance_valid(_node)


func _set_standing(id: int, is_standing: bool) -> void:
	var nodes: PackedInt64Array = _surfaces.get(id, PackedInt64Array())
	var was_standing: bool = _node.get_instance_id() in nodes
	if not is_standing:
		nodes.erase(_node.get_instance_id())
	elif not was_standing:
		nodes.append(_node.get_instance_id())
	if nodes.is_empty():
		_surfaces.erase(id)
	else:
		_surfaces[id] = nodes
	if (is_standing or was_standing) and is_instance_id_valid(id):
		_stand_on_top(instance_from_id(id), nodes)


static func _stand_on_top(block: StatBlock, nodes: PackedInt64Array) -> void:
	var top: Node = null
	for node_id: int in nodes:
		var node: Node = instance_from_id(node_id)
		if top == null or node.priority >= top.priority:
			top = node
	if StatWorld.is_client():
		if block.is_owned():
			block.predict_surface(top.surface if top != null else &"")
	elif top != null:
		block.stand(top.surface)
	else:
		block.step_off()


func _on_spawned(block: StatBlock) -> void:
	if block.get_instance_id() in _holds or not block.save_key.is_empty():
		_start_over(block)


func _on_loaded() -> void:
	for block: StatBlock in StatWorld.entities():
		if is_instance_valid(block):
			_start_over(block)


# An entity from a save brings holds that no node would release, and the handle kept here may now mean
# another hold. Every area node drops the holds of its names first, and takes its own afterwards.
func _start_over(block: StatBlock) -> void:
	var id: int = block.get_instance_id()
	if id in _holds:
		_holds[id] = 0
		_hold.call_deferred(id)
	if not _node.is_inside_tree():
		return
	var own_names: Dictionary = {&"area": _node.area, &"surface": _node.surface}
	for hold: Dictionary in block.holds():
		if hold.kind in own_names and own_names[hold.kind] == hold.name:
			StatWorld.release(hold.id)
