package fefotest

import "fmt"

// EAN returns another valid EAN-13 for each number.
func EAN(number int) string {
	digits, sum := fmt.Sprintf("401%09d", number+1), 0
	for i, digit := range digits {
		sum += int(digit-'0') * (1 + 2*(i%2))
	}
	return fmt.Sprint(digits, (10-sum%10)%10)
}
