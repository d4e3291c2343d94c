@tool
extends RefCounted
## The workings of [StatArea2D] and [StatArea3D].
##
## Blocks and colliders are kept by instance id, since any of them may be freed while inside. Godot
## reports a collider as gone when either node leaves the tree or monitoring stops.

const Find := preload("find.gd")

# The time that physics gets to report who is inside, after a load or a change of scene.
const SECONDS_TO_SETTLE: float = 0.1

# By hold: the object of this script that will release it.
static var _owners: Dictionary[int, int] = {}
# By block: the area nodes with a surface that the block is inside, oldest first.
static var _surfaces: Dictionary[int, PackedInt64Array] = {}

var _node: Node
# By collider: its block. One block may have several colliders inside.
var _colliders: Dictionary[int, int] = {}
# By block: its hold of the area, or 0.
var _holds: Dictionary[int, int] = {}
# The blocks whose entities have just come from a save or another scene, with holds that have no owner.
var _restored: Dictionary[int, bool] = {}
var _settling: Tween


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
	var hold: int = _disown(id)
	_holds.erase(id)
	_set_standing(id, false)
	_release(id, hold)


# A command runs the game's signal handlers, which may free the block or this node, or move one out
# of the other. So each step checks again that the block is inside.
func _hold(id: int) -> void:
	_release(id, _disown(id))
	if _is_inside(id):
		_set_standing(id, not _node.surface.is_empty())
	if not _is_inside(id) or _node.area.is_empty():
		return
	var hold: int = _adopt_or_enter(instance_from_id(id))
	if _holds.get(id) != 0:
		_release(id, hold)
	elif hold != 0:
		_holds[id] = hold
		_owners[hold] = get_instance_id()


# Going on with a saved hold keeps the beat of its pulses, and does not run its `on_apply` again.
func _adopt_or_enter(block: StatBlock) -> int:
	var has_source: bool = is_instance_valid(_node.source) and _node.source.is_spawned()
	var source: StatBlock = _node.source if has_source else null
	if block.get_instance_id() in _restored:
		for hold: Dictionary in _orphans(block):
			if hold.source == source:
				return hold.id
	return block.enter(_node.area, {source = source} if has_source else {})


func _orphans(block: StatBlock) -> Array[Dictionary]:
	var orphans: Array[Dictionary] = []
	for hold: Dictionary in block.holds():
		if hold.kind == &"area" and hold.name == _node.area and hold.id not in _owners:
			orphans.append(hold)
	return orphans


func _disown(id: int) -> int:
	var hold: int = _holds.get(id, 0)
	if hold != 0:
		_holds[id] = 0
	if _owners.get(hold) == get_instance_id():
		_owners.erase(hold)
	return hold


# After a load or a reset, the same number may stand for a hold of another kind.
static func _release(id: int, hold: int) -> void:
	if hold == 0 or not is_instance_id_valid(id):
		return
	for held: Dictionary in instance_from_id(id).holds():
		if held.id == hold and held.kind == &"area":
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
		_restore.call_deferred(block.get_instance_id())


func _on_loaded() -> void:
	for block: StatBlock in StatWorld.entities():
		_restore.call_deferred(block.get_instance_id())


func _restore(id: int) -> void:
	if not _node.is_inside_tree():
		return
	_restored[id] = true
	if _settling != null:
		_settling.kill()
	_settling = _node.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	_settling.tween_callback(_drop_orphans).set_delay(SECONDS_TO_SETTLE)
	_disown(id)
	_hold(id)


# What no node has adopted by now is from a place where the character no longer is.
func _drop_orphans() -> void:
	var ids: Array[int] = _restored.keys()
	_restored.clear()
	for id: int in ids:
		var block: StatBlock = instance_from_id(id)
		if block == null or not is_instance_valid(_node):
			continue
		var unwanted: Array[Dictionary] = _orphans(block)
		for hold: Dictionary in block.holds():
			if hold.kind == &"surface" and hold.name == _node.surface and id not in _surfaces:
				unwanted.append(hold)
		for hold: Dictionary in unwanted:
			StatWorld.release(hold.id)
