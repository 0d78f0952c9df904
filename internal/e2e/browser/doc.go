// Package browser holds only tests: those that drive the explorer's page and its report in Chromium.
package browser
