package stripe

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"ordersaga/internal/domain/call"
	"ordersaga/internal/domain/message"
	"ordersaga/internal/provider/outbound"
)

// accountErrorCodes has the codes of a 400 that is about the shop's account or keys. Such an error is
// treated as an outage: taken for a refusal, it would cancel every order.
var accountErrorCodes = []stripe.ErrorCode{
	"account_invalid", "api_key_expired", "livemode_mismatch", "not_allowed_on_standard_account",
	"platform_account_required", "platform_api_key_expired", "secret_key_required", "testmode_charges_only", "tls_version_unsupported",
}

// disputeCodes has the codes and failure reasons which mean that the customer's bank has the money.
var disputeCodes = []string{"charge_disputed", "refund_disputed_payment", "charge_for_pending_refund_disputed"}

func isAccountError(failure *stripe.Error) bool {
	// Some of these errors have no code. Those about an order name the parameter at fault.
	uncoded := failure.Code == "" && failure.Param == "" && strings.Contains(strings.ToLower(failure.Msg), "your account")
	return uncoded || slices.Contains(accountErrorCodes, failure.Code) || isOfTheOtherMode(failure)
}

// isOfTheOtherMode reports that a test key has met a live object, or a live key a test object. Only the message
// tells this from an id that does not exist.
func isOfTheOtherMode(failure *stripe.Error) bool {
	return failure.Code == stripe.ErrorCodeResourceMissing && strings.Contains(failure.Msg, "mode key was used")
}

// needsMandate reports that a bank account cannot be debited until Stripe is told that the customer has allowed it.
// The error has no code.
func needsMandate(err error) bool {
	failure := rejection(err)
	return failure != nil && (failure.Param == "mandate_data" || strings.Contains(failure.Msg, "mandate_data"))
}

// rejection returns the error if Stripe has turned the request itself down, and would again.
// Errors about the account, the idempotency key, the rate limit or the intent's current state are not rejections.
func rejection(err error) *stripe.Error {
	failure, fromStripe := errors.AsType[*stripe.Error](err)
	if !fromStripe || isAccountError(failure) {
		return nil
	}
	stateChanged := failure.Code == stripe.ErrorCodePaymentIntentUnexpectedState || failure.Code == stripe.ErrorCodeChargeAlreadyCaptured
	transient := stateChanged || failure.Code == stripe.ErrorCodeRateLimit
	rejectingStatus := failure.HTTPStatusCode == http.StatusBadRequest || failure.HTTPStatusCode == http.StatusPaymentRequired
	rejectingType := failure.Type == stripe.ErrorTypeCard || failure.Type == stripe.ErrorTypeInvalidRequest
	if rejectingStatus && rejectingType && !transient {
		return failure
	}
	return nil
}

// isReplayedError reports an error that Stripe has stored, and will repeat for as long as it keeps the key.
func isReplayedError(err error) bool {
	failure, fromStripe := errors.AsType[*stripe.Error](err)
	return fromStripe && headerOf(failure).Get("Idempotent-Replayed") == "true"
}

func isNotFound(err error) bool {
	failure, fromStripe := errors.AsType[*stripe.Error](err)
	return fromStripe && failure.HTTPStatusCode == http.StatusNotFound && !isOfTheOtherMode(failure)
}

// isKeyMismatch reports that the idempotency key has been used with other parameters.
func isKeyMismatch(err error) bool {
	failure, fromStripe := errors.AsType[*stripe.Error](err)
	return fromStripe && failure.Type == stripe.ErrorTypeIdempotency && failure.HTTPStatusCode == http.StatusBadRequest
}

// sendIdempotently sends a request under its idempotency key. It sends it again under a new key in two cases,
// in which the old key would fail for as long as Stripe keeps it:
//   - Stripe replays a stored error about the account, which had no effect and may have been fixed since.
//   - Stripe has seen the key with other parameters, as can happen when an upgrade changes the request's body.
func sendIdempotently[T any](key string, send func(stripe.Params) (T, error)) (T, error) {
	result, err := send(stripe.Params{IdempotencyKey: &key})
	failure, _ := errors.AsType[*stripe.Error](err)
	staleAccountError := isReplayedError(err) && isAccountError(failure)
	if isKeyMismatch(err) || staleAccountError {
		return send(stripe.Params{IdempotencyKey: new(stripe.NewIdempotencyKey())})
	}
	return result, err
}

// sendRepeatable is sendIdempotently for a request that does no harm if it is carried out twice. It also takes
// a new key if Stripe replays a stored 5xx, as it would for a day.
func sendRepeatable[T any](key string, send func(stripe.Params) (T, error)) (T, error) {
	result, err := send(stripe.Params{IdempotencyKey: &key})
	if isKeyMismatch(err) || (isReplayedError(err) && rejection(err) == nil) {
		return send(stripe.Params{IdempotencyKey: new(stripe.NewIdempotencyKey())})
	}
	return result, err
}

func refused(detail string) call.Outcome { return call.Outcome{Status: call.Refused, Detail: detail} }

// refusedRefund marks a refusal that is due to a dispute. After any other refusal the customer is still owed the money.
func refusedRefund(code, detail string) call.Outcome {
	outcome := refused(detail)
	if slices.Contains(disputeCodes, code) {
		outcome.Reason = message.Disputed
	}
	return outcome
}

func unknown(err error) call.Outcome {
	failure, fromStripe := errors.AsType[*stripe.Error](err)
	if !fromStripe {
		return outbound.Unanswered(err)
	}
	cause := failure.Msg
	if failure.HTTPStatusCode == http.StatusUnauthorized || failure.HTTPStatusCode == http.StatusForbidden {
		cause = "the secret key is wrong, or lacks a permission" // Stripe's own sentence quotes part of the key.
	}
	return call.Outcome{
		Status: call.Unknown, Detail: fmt.Sprintf("Stripe answered %d: %s", failure.HTTPStatusCode, cause),
		RetryAfter: outbound.RetryAfter(headerOf(failure)),
		Throttled:  failure.HTTPStatusCode == http.StatusTooManyRequests || failure.Code == stripe.ErrorCodeRateLimit,
	}
}

func headerOf(failure *stripe.Error) http.Header {
	if failure.LastResponse == nil {
		return nil
	}
	return failure.LastResponse.Header
}
