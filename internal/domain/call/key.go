package call

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"ordersaga/internal/domain/message"
)

// ID identifies one thing that is done once for an order, and undone at most once. For the checkout's reservation, charge and booking the
// OrderID is enough, since each of those has its own table and its own operation names.
type ID struct {
	OrderID string
	// Step is set for a declared step.
	Step message.Step
	// Part identifies one of an order's many requests after checkout, such as a refund. It must contain no underscore: see PartOf.
	Part string
	// Stable makes idempotency keys begin with the Fingerprint of the order's id, and not with the whole id, so that they are the same if
	// the order is placed again after a restore. See purchase.Purchase.StableKeys.
	Stable bool
}

// Fingerprint returns the part of a UUIDv7 that follows its time. An order that is sent again under its Idempotency-Key
// has the same fingerprint, at whatever time. An id of any other form is its own fingerprint.
func Fingerprint(orderID string) string {
	const timeAndDash, whole = len("01234567-89ab-"), 36
	if len(orderID) == whole && orderID[timeAndDash-1:timeAndDash+1] == "-7" {
		return orderID[timeAndDash:]
	}
	return orderID
}

// PartID returns the id by which the shop and providers know a request after checkout. It is unique across all orders.
func (id ID) PartID() string { return headerSafe(id.OrderID) + "_" + id.Part }

// PartOf extracts the Part from a PartID. It returns "" for an empty PartID.
func PartOf(partID string) string { return partID[strings.LastIndex(partID, "_")+1:] }

// Key returns the idempotency key of an operation. The version counts the operation's earlier attempts that were refused. Each retry needs
// a new key, because a provider would answer the old key with the same refusal for ever.
func (id ID) Key(operation Operation, version int) string {
	name := strings.ReplaceAll(string(operation), ".", "-") // Standard Webhooks forbids a dot in an id.
	for _, qualifier := range [...]string{string(id.Step), id.Part} {
		if qualifier != "" {
			name += "-" + qualifier
		}
	}
	order := id.OrderID
	if id.Stable {
		order = Fingerprint(order)
	}
	return headerSafe(order) + "_" + name + "_" + strconv.Itoa(version+1)
}

// Key is the idempotency key of an operation of an order's checkout.
func Key(orderID string, operation Operation, version int) string {
	return ID{OrderID: orderID}.Key(operation, version)
}

// headerSafe replaces an id that is long, or unsafe in a header, by its hash.
func headerSafe(id string) string {
	unsafe := func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && r != '-' && r != '_'
	}
	if len(id) < 2*sha256.Size && !strings.ContainsFunc(id, unsafe) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])
}
